"""Takes keys, tokens and passwords out of text that is about to be kept or shared."""

import re

MARK = "[REDACTED]"

_SECRETS = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|(?a:\b)(?:[srp]k[-_][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[a-z]-[\w-]{10,}|AKIA[0-9A-Z]{16}|AIza[\w-]{30,}"
    r"|eyJ[\w-]{8,4096}+\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?P<before>(?i:\bBearer\s+(?=[\w.~+/=-]{12}))|://[^\s/:@]+:(?=[^\s/@]+@))[^\s@\"']+",
    re.ASCII,
)
_NAME = r"(?:api[ _-]?key|access[ _-]?key|token|secret|pass(?:word|phrase|wd)|密码|密钥|口令|令牌)"
# After "is", only a word that looks like no ordinary one counts: "the secret is patience" stays.
_NAMED = re.compile(
    rf"(?i)(?P<before>{_NAME}[\"']?\s*(?:[:=：]|是|为)\s*|pass(?:word|phrase)\s+is\s+"
    rf"|{_NAME}\s+is\s+(?=[^\s\d]*\d))"
    r"""(?:\[REDACTED\]|"[^"\n]*"|'[^'\n]*'|[^\s,;&，。；]+)"""
)


def redacted(text: str) -> str:
    for pattern in (_SECRETS, _NAMED):
        text = pattern.sub(lambda found: (found["before"] or "") + MARK, text)
    return text
