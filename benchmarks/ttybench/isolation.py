"""Keeps the clients off the network, and their daemons within reach. Linux only."""

import ctypes
import fcntl
import os
import socket
import struct
from pathlib import Path


def isolate() -> None:
    """Move this process, and so every client, to a new network with only loopback up."""
    new_net, new_user = 0x40000000, 0x10000000
    libc, uid, gid = ctypes.CDLL(None, use_errno=True), os.getuid(), os.getgid()
    if libc.unshare(new_net) != 0:
        if libc.unshare(new_net | new_user) != 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    with socket.socket() as control:
        set_flags, up = 0x8914, 1
        fcntl.ioctl(control, set_flags, struct.pack("16sH22x", b"lo", up))


def adopt_orphans() -> None:
    """A client's daemons then stay below this process, to be counted and ended."""
    set_child_subreaper = 36
    ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)
