"""Runs a program without privileges, on hosts that forbid user namespaces.

A script, run as `confine.py UID FILTER_FD [r:PATH | w:PATH]... -- PROGRAM...`. With paths, Landlock
lets the program read or write those only. A UID of 0 keeps the present one.
"""

import ctypes
import os
import struct
import sys

_LIBC = ctypes.CDLL(None, use_errno=True)
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _CAPABILITY_VERSION = 22, 38, 0x20080522
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_RIGHTS_IN_VERSION = {1: 13, 2: 14, 3: 15}
_VERSION_WITH_SCOPES, _SCOPE_SIGNALS = 6, 2
_CLOSE_ON_EXEC = 1


def landlock_version() -> int:
    """Return the version of the kernel's Landlock, or 0 if it has none."""
    return max(int(_LIBC.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)), 0)


def memory_file(name: str) -> int:
    """Open anonymous memory. The portable Pythons that uv installs lack `os.memfd_create`."""
    return _checked(_LIBC.memfd_create(name.encode(), _CLOSE_ON_EXEC))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _restrict_files(rules: list[str]) -> None:
    version = landlock_version()
    every_right = (1 << _RIGHTS_IN_VERSION[min(version, 3)]) - 1
    handled = struct.pack("QQQ", every_right, 0, _SCOPE_SIGNALS * (version >= _VERSION_WITH_SCOPES))
    ruleset = _checked(_LIBC.syscall(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    for mode, path in (rule.split(":", 1) for rule in rules):
        rights = _EXECUTE | _READ_FILE | _READ_FOLDER if mode == "r" else every_right & ~_EXECUTE
        if not os.path.isdir(path):  # noqa: PTH112
            rights &= _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
        beneath = struct.pack("=Qi", rights, os.open(path, os.O_PATH))
        _checked(_LIBC.syscall(_ADD_RULE, ruleset, 1, beneath, 0))
    _checked(_LIBC.syscall(_RESTRICT_SELF, ruleset, 0))


def _filter_system_calls(descriptor: int) -> None:
    code = os.read(descriptor, 2**15)
    os.close(descriptor)
    statements = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(statements))
    _checked(_LIBC.prctl(_PR_SET_SECCOMP, 2, program, 0, 0))


def _main(uid: str, filter_descriptor: str, *rest: str) -> None:
    rules, command = list(rest[: rest.index("--")]), rest[rest.index("--") + 1 :]
    _checked(_LIBC.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    if rules:
        _restrict_files(rules)
    if number := int(uid):
        os.setgroups([])
        os.setgid(number)
        os.setuid(number)
    _checked(_LIBC.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24)))
    _filter_system_calls(int(filter_descriptor))
    os.execv(command[0], command)


if __name__ == "__main__":
    _main(*sys.argv[1:])
