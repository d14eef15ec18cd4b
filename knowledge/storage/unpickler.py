"""Reads a pickle as plain data, without the `pickle` module.

Restricting `pickle.Unpickler.find_class` is not enough: a few bytes can make it allocate a huge
memo or hash nested tuples for hours. Here the memo is a dict, only scalars are keys, the steps
are counted, and what a file names is never imported or called.
"""

import codecs
import struct
from collections.abc import Callable
from typing import Any

from knowledge import limits
from knowledge.errors import InputError
from knowledge.text import clip

_DAMAGED = "This pickle is damaged or cut short. Save the tree again."
_KEYS = (str, bytes, int, float, type(None))

_CONSTANTS: dict[int, object] = {ord("N"): None, 0x88: True, 0x89: False, ord(")"): ()}
_NUMBERS = {ord("K"): "<B", ord("M"): "<H", ord("J"): "<i", ord("G"): ">d"}
_TEXTS = {0x8C: 1, ord("X"): 4, 0x8D: 8}  # The size of the length that comes first.
_BYTES = {ord("C"): 1, ord("B"): 4, 0x8E: 8, ord("U"): 1, ord("T"): 4}
_PUTS = {ord("p"): 0, ord("q"): 1, ord("r"): 4}  # The size of the index; 0 for a line of digits.
_GETS = {ord("g"): 0, ord("h"): 1, ord("j"): 4}
_TUPLES = {0x85: 1, 0x86: 2, 0x87: 3}
_LINES: dict[int, Callable[[bytes], object]] = {
    ord("I"): lambda line: line == b"01" if line in (b"00", b"01") else int(line[:100]),
    ord("L"): lambda line: int(line[:100].rstrip(b"L")),
    ord("F"): float,
    ord("S"): lambda line: codecs.escape_decode(line[1:-1])[0],
    ord("V"): lambda line: line.decode("raw-unicode-escape"),
}
_SCALARS = {"b1": "?", "f2": "e", "f4": "f", "f8": "d"}  # NumPy's codes, and struct's.
_SCALARS |= {"i1": "b", "i2": "h", "i4": "i", "i8": "q", "u1": "B", "u2": "H", "u4": "I", "u8": "Q"}


class _Dtype:
    """Stands for a NumPy dtype, such as "i8" or "U4"."""

    def __init__(self, code: str | bytes, *_: object) -> None:
        self.code, self.order = _text(code[:10]), "<"

    def scalar(self, raw: bytes) -> object:
        limits.enforce("bytes in a value", len(raw), 1000)
        if self.code.startswith("U"):
            return raw.decode("utf-32-le" if self.order == "<" else "utf-32-be").rstrip("\0")
        if self.code.startswith("S"):
            return raw.rstrip(b"\0")
        return struct.unpack(self.order + _SCALARS[self.code], raw)[0]


# Our own substitutes for the few callables that NumPy scalars are pickled with.
_SUBSTITUTES: dict[str, Callable[..., object]] = {
    "numpy.dtype": _Dtype,
    "numpy.core.multiarray.scalar": _Dtype.scalar,
    "numpy._core.multiarray.scalar": _Dtype.scalar,
    "__builtin__.bytes": lambda: b"",
    "_codecs.encode": lambda text, _: str.encode(text[:1001], "latin-1"),
}


def unpickle(data: bytes) -> Any:
    """Return the dicts, lists, tuples and scalars that a pickle holds."""
    try:
        return _Unpickler(data).run()
    except (LookupError, TypeError, ValueError, AttributeError, struct.error):
        raise InputError(_DAMAGED) from None


def _text(text: str | bytes) -> str:
    return text.decode("ascii") if isinstance(text, bytes) else str.__str__(text)


class _Unpickler:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}

    def run(self) -> Any:
        stack, memo = self.stack, self.memo
        for _ in range(limits.PICKLE_STEPS):
            code = self.data[self.position]
            self.position += 1
            if code == 0x94:
                memo[len(memo)] = stack[-1]
            elif code in _TEXTS:
                stack.append(self.take(self.integer(_TEXTS[code])).decode())
            elif code in _GETS:
                stack.append(memo[self.integer(_GETS[code])])
            elif code in _PUTS:
                memo[self.integer(_PUTS[code])] = stack[-1]
            elif code in _NUMBERS:
                layout = _NUMBERS[code]
                stack.append(struct.unpack(layout, self.take(struct.calcsize(layout)))[0])
            elif code in _CONSTANTS:
                stack.append(_CONSTANTS[code])
            elif code in _TUPLES:
                stack[-_TUPLES[code] :] = [tuple(stack[-_TUPLES[code] :])]
            elif code in _LINES:
                stack.append(_LINES[code](self.line()))
            elif code in _BYTES:
                stack.append(self.take(self.integer(_BYTES[code])))
            elif code == ord("."):
                return stack.pop()
            else:
                self.build(chr(code))
        raise InputError(f"Too many items in the pickle: the limit is {limits.PICKLE_STEPS:,}.")

    def build(self, code: str) -> None:
        stack = self.stack
        match code:
            case "}":
                stack.append({})
            case "(":
                self.marks.append(len(stack))
                limits.enforce("levels", len(self.marks), 2 * limits.DEPTH)
            case "s":
                self.set_items([stack.pop(-2), stack.pop()])
            case "u":
                self.set_items(self.since_mark())
            case "d":
                items = self.since_mark()
                stack.append({})
                self.set_items(items)
            case "]":
                stack.append([])
            case "l":
                stack.append(self.since_mark())
            case "t":
                stack.append(tuple(self.since_mark()))
            case "a" | "e":
                items = [stack.pop()] if code == "a" else self.since_mark()
                list.extend(stack[-1], items)
            case "\x80" | "\x95":  # The protocol's number and a frame's length do not matter.
                self.take(1 if code == "\x80" else 8)
            case "\x8a":
                stack.append(int.from_bytes(self.take(self.integer(1)), "little", signed=True))
            case "c":
                self.push_substitute(self.line(), self.line())
            case "\x93":
                self.push_substitute(stack.pop(-2), stack.pop())
            case "R":  # Our substitutes are the only callables that can be on the stack.
                arguments = stack.pop()
                stack.append(stack.pop()(*arguments[:3]))
            case "b" if isinstance(stack[-2], _Dtype):
                state = stack.pop()
                stack[-1].order = ">" if state[1] in (">", b">") else "<"
            case _:
                raise InputError("This pickle is damaged, or holds objects that are not a tree.")

    def push_substitute(self, module: str | bytes, name: str | bytes) -> None:
        named = f"{_text(module[:100])}.{_text(name[:100])}"
        if named not in _SUBSTITUTES:
            raise InputError(f"This pickle would run code ({clip(named)}), so it is not loaded.")
        self.stack.append(_SUBSTITUTES[named])

    def set_items(self, items: list[Any]) -> None:
        for key, value in zip(items[::2], items[1::2], strict=True):
            # Large integers can be chosen so that their hashes collide.
            if not isinstance(key, _KEYS) or (isinstance(key, int) and key.bit_length() > 64):
                raise InputError("This pickle is not a tree: a key is not a word or a number.")
            dict.__setitem__(self.stack[-1], key, value)

    def since_mark(self) -> list[Any]:
        mark = self.marks.pop()
        items = self.stack[mark:]
        del self.stack[mark:]
        return items

    def take(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        if self.position > len(self.data):
            raise InputError(_DAMAGED)
        return self.data[start : self.position]

    def line(self) -> bytes:
        """Read a line. Python 2 on Windows wrote pickles in text mode, with CR LF."""
        end = self.data.index(b"\n", self.position)
        return self.take(end + 1 - self.position)[:-1].removesuffix(b"\r")

    def integer(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little") if size else int(self.line()[:10])
