"""Drives the real program on a pseudo-terminal, and reads the screen as a person sees it."""

import os
import shlex
import sys
import time

import pexpect
import pyte

ENTER, TAB, CTRL_C, CTRL_D, CTRL_Z = "\r", "\t", "\x03", "\x04", "\x1a"


class Terminal:
    def __init__(
        self, *arguments, columns=80, rows=50, redirect=None, under_shell=False, **environment
    ):
        self.screen = pyte.Screen(columns, rows)
        self.stream, self.raw = pyte.Stream(self.screen), ""
        command = shlex.join([sys.executable, "-m", "expert_shell", *arguments])
        command += f" > {redirect}" if redirect else ""
        self.child = pexpect.spawn(
            "sh",
            ["-i"] if under_shell else ["-c", f"exec {command}"],
            dimensions=(rows, columns),
            env={**os.environ, "TERM": "xterm", **environment},
            encoding="utf-8",
        )
        self.child.delaybeforesend = None
        self.screen.write_process_input = self.child.send  # The toolbar asks where the cursor is.
        if under_shell:
            self.child.sendline(command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    def cells(self, y, end):
        """pyte's own `display` draws every cell of the screen, which is slow on a tall one."""
        return "".join(self.screen.buffer[y][x].data for x in range(end))

    @property
    def lines(self):
        ends = (max(self.screen.buffer[y], default=0) + 1 for y in range(self.screen.lines))
        return [self.cells(y, end).rstrip() for y, end in enumerate(ends)]

    @property
    def words(self):
        """The screen as running text, so that a test reads the same at any width."""
        return " ".join(" ".join(self.lines).split())

    def wait(self, holds, what, seconds=60):
        deadline = time.monotonic() + seconds
        while not holds():
            assert time.monotonic() < deadline, f"No {what} on:\n" + "\n".join(self.lines)
            try:
                output = self.child.read_nonblocking(65536, 0.05)
            except pexpect.TIMEOUT:
                continue
            except pexpect.EOF:
                deadline = 0
                continue
            self.raw += output
            self.stream.feed(output)

    def sees(self, text):
        self.wait(lambda: text in self.words, repr(text))

    def prompts(self, typed=""):
        """Wait until the cursor is after this text on a prompt's line."""

        def holds():
            cursor = self.screen.cursor
            return self.cells(cursor.y, cursor.x) == f"   you  {typed}"

        self.wait(holds, f"prompt with {typed!r}")

    def type(self, line, expected):
        self.prompts()
        self.child.send(line)
        self.prompts(line)
        start = len(self.raw)
        self.child.send(ENTER)
        self.wait(lambda: "\x1b[?2004l" in self.raw[start:], "end of the prompt")
        self.sees(expected)

    def exit_status(self):
        self.raw += self.child.read()
        self.child.close()
        return self.child.exitstatus
