"""The system calls that a desktop's programs may not make, as a seccomp filter."""

import errno
import platform
import socket
import struct

from gui_gym.errors import SetupError

_X86_64 = {"socket": 41, "bind": 49, "listen": 50, "clone": 56, "fork": 57, "vfork": 58}
_X86_64 |= {"ptrace": 101, "keyctl": 250, "process_vm_readv": 310, "process_vm_writev": 311}
_AARCH64 = {"socket": 198, "bind": 200, "listen": 201, "clone": 220}
_AARCH64 |= {"ptrace": 117, "keyctl": 219, "process_vm_readv": 270, "process_vm_writev": 271}
_MACHINES = {"x86_64": (0xC000003E, _X86_64), "aarch64": (0xC00000B7, _AARCH64)}
_EVERYWHERE = {"io_uring_setup": 425, "clone3": 435}

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _ERROR = 0x7FFF0000, 0x50000
_X32_BIT, _CLONE_THREAD = 0x40000000, 0x10000

_FOR_ALL = {
    **dict.fromkeys(("ptrace", "keyctl", "process_vm_readv", "process_vm_writev"), errno.EPERM),
    "io_uring_setup": errno.ENOSYS,
}
_FOR_APPLICATION = {
    **dict.fromkeys(("fork", "vfork"), errno.EPERM),
    "clone3": errno.ENOSYS,  # The C library then uses `clone`, whose flags a filter can see.
    # LibreOffice must believe that it listens in /tmp for the commands of a second LibreOffice.
    **dict.fromkeys(("bind", "listen"), 0),
}


def system_call_filter(*, faces_agent: bool) -> bytes:
    """Allow no network. The application can also start no program and serve no socket."""
    if platform.machine() not in _MACHINES:
        raise SetupError(f"the local desktop needs {' or '.join(_MACHINES)}. Use a VM with url=")
    architecture, numbers = _MACHINES[platform.machine()]
    numbers = numbers | _EVERYWHERE
    program = _statement(_LOAD, _ARCHITECTURE) + _statement(_IF_EQUAL, architecture, skip=1)
    program += _fail(errno.ENOSYS) + _statement(_LOAD, _NUMBER)
    program += _statement(_IF_ANY_BIT, _X32_BIT, otherwise=1) + _fail(errno.ENOSYS)
    for name, error in (_FOR_ALL | (_FOR_APPLICATION if faces_agent else {})).items():
        if name in numbers:
            program += _statement(_IF_EQUAL, numbers[name], otherwise=1) + _fail(error)
    program += _only_if(numbers["socket"], _IF_EQUAL, socket.AF_UNIX)
    program += _only_if(numbers["clone"], _IF_ANY_BIT, _CLONE_THREAD) if faces_agent else b""
    return program + _statement(_RETURN, _ALLOW)


def _only_if(call: int, test: int, first_argument: int) -> bytes:
    return (
        _statement(_IF_EQUAL, call, otherwise=4)
        + _statement(_LOAD, _FIRST_ARGUMENT)
        + _statement(test, first_argument, skip=1)
        + _fail(errno.EPERM)
        + _statement(_RETURN, _ALLOW)
    )


def _fail(error: int) -> bytes:
    return _statement(_RETURN, _ERROR | error)


def _statement(code: int, operand: int, skip: int = 0, otherwise: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip, otherwise, operand)
