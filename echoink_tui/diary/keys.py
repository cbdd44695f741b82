"""The diary's keys, and the header file that keeps them under the passphrase."""

import json
import os
import unicodedata
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from echoink_tui.diary.errors import Damaged, DiaryError, WrongPassphrase
from echoink_tui.i18n import _

FORMAT = 1
COST = 2**17
"""scrypt's N. With r = 8 and p = 1 it is OWASP's figure, and takes 128 MiB for a moment."""
_MAX_COST = 2**20
# The zero byte makes Git and sync tools treat the file as binary and leave its line ends alone.
_MAGIC = b"EchoInk\x00\x01"
_NONCE_BYTES = 12
_KEY_BYTES = 32
_HEADER_LABEL = "keys"


def is_sealed(data: bytes) -> bool:
    return data.startswith(_MAGIC)


class Keyring:
    """The newest key seals. Older ones still open what another device wrote before it synced.

    A diary without a passphrase has no keys, and its data passes through unchanged.
    """

    def __init__(self, keys: Sequence[bytes] = ()) -> None:
        self.keys = tuple(keys)
        self._ciphers = [AESGCM(key) for key in keys]

    def renewed(self) -> "Keyring":
        return Keyring([os.urandom(_KEY_BYTES), *self.keys])

    def seal(self, label: str, data: bytes) -> bytes:
        """`label` is the associated data, so the result opens under that name only."""
        if not self._ciphers:
            return data
        nonce = os.urandom(_NONCE_BYTES)
        return _MAGIC + nonce + self._ciphers[0].encrypt(nonce, data, label.encode())

    def unseal(self, label: str, data: bytes) -> bytes | None:
        """None for data that was altered, or that none of these keys sealed."""
        if not is_sealed(data):
            return None if self._ciphers else data
        start = len(_MAGIC) + _NONCE_BYTES
        for cipher in self._ciphers:
            with suppress(InvalidTag, ValueError):
                return cipher.decrypt(data[len(_MAGIC) : start], data[start:], label.encode())
        return None


@dataclass(frozen=True)
class Header:
    cost: int = 0
    salt: bytes = b""
    sealed_keys: bytes = b""

    @property
    def is_encrypted(self) -> bool:
        return bool(self.cost)

    @classmethod
    def protecting(cls, keyring: Keyring, passphrase: str) -> "Header":
        if not passphrase.strip():
            raise DiaryError(_("The passphrase is empty."), _("Choose one of several words."))
        salt = os.urandom(16)
        wrapper = _stretched(passphrase, salt, COST)
        return cls(COST, salt, wrapper.seal(_HEADER_LABEL, b"".join(keyring.keys)))

    @classmethod
    def parse(cls, data: bytes, path: str) -> "Header":
        try:
            stored = json.loads(data)
            if stored["format"] > FORMAT:
                raise DiaryError(
                    _("{path} was written by a newer EchoInk.").format(path=path),
                    _("Upgrade EchoInk to open it."),
                )
            if (lock := stored["encryption"]) is None:
                return cls()
            header = cls(int(lock["n"]), b64decode(lock["salt"]), b64decode(lock["keys"]))
            # A synced file must not be able to ask for all of the machine's memory.
            if header.cost.bit_count() != 1 or not 2 <= header.cost <= _MAX_COST:
                raise ValueError(header.cost)
            return header
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise Damaged(
                _("{path}, which holds the diary's keys, is damaged.").format(path=path),
                _("Restore it from a backup or from another device."),
            ) from error

    def dump(self) -> bytes:
        lock = {
            "cipher": "AES-256-GCM",
            "kdf": "scrypt",
            "n": self.cost,
            "r": 8,
            "p": 1,
            "salt": b64encode(self.salt).decode(),
            "keys": b64encode(self.sealed_keys).decode(),
        }
        stored = {"format": FORMAT, "encryption": lock if self.is_encrypted else None}
        return json.dumps(stored, indent=2).encode() + b"\n"

    def open(self, passphrase: str) -> Keyring:
        if not self.is_encrypted:
            return Keyring()
        keys = _stretched(passphrase, self.salt, self.cost).unseal(_HEADER_LABEL, self.sealed_keys)
        if not keys:
            raise WrongPassphrase
        return Keyring([keys[at : at + _KEY_BYTES] for at in range(0, len(keys), _KEY_BYTES)])


def _stretched(passphrase: str, salt: bytes, cost: int) -> Keyring:
    # Keyboards and input methods spell the same characters in different ways, and add spaces.
    secret = unicodedata.normalize("NFKC", passphrase).strip().encode(errors="surrogateescape")
    return Keyring([Scrypt(salt, _KEY_BYTES, cost, r=8, p=1).derive(secret)])
