"""Everything the command says on standard error, and the exit status that goes with it."""

import ast
import io
import os
import re
import shlex
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from basketry.terminal import printable

MISTAKE = 2
INTERRUPTED = 128 + signal.SIGINT

_QUOTED = r"""(?<!\w)(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_LITERAL = rf"{_QUOTED}|\[(?:{_QUOTED}|[^\]'\"])*\]|True|False|-?\d+(?:\.\d+)?(?:e-?\d+)?"


def use_utf8() -> None:
    """Make the output the same in every locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def note(message: str) -> None:
    """Print on standard error. Control characters from the user's data are shown, not obeyed."""
    click.echo("\n".join(printable(line) for line in message.split("\n")), err=True)


def with_dashes(message: str, parameters: Sequence[click.Parameter]) -> str:
    """Respell a message's Python options, such as `item="Item"`, as typed in a shell.

    Quoted text is the user's own and stays as it is.
    """
    options = {p.name: p for p in parameters if isinstance(p, click.Option) and p.name}
    if not options:
        return message
    name = rf"(?:{'|'.join(options)})\b"
    pattern = rf"{_QUOTED}|(?<![\w/.-])({name})(?:(=)({_LITERAL})?(?:,(?= {name}=(?:{_LITERAL})))?)?(?![\w/])"

    def respell(match: re.Match[str]) -> str:
        word, equals, literal = match.groups()
        if word is None or not (equals or "_" in word):
            return match[0]
        return _as_typed(options[word], literal)

    return re.sub(pattern, respell, message)


def _as_typed(option: click.Option, literal: str | None) -> str:
    flag = max(option.opts, key=len)
    if literal is None or literal == "True":
        return flag
    if literal == "False":
        return option.secondary_opts[0] if option.secondary_opts else f"no {flag}"
    try:
        value = ast.literal_eval(literal)
    except (ValueError, SyntaxError):
        return f"{flag} {literal}"
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{flag} {shlex.quote(str(each))}" for each in values)


@contextmanager
def reporting(parameters: Callable[[], Sequence[click.Parameter]]) -> Iterator[None]:
    """Turn warnings, mistakes, Ctrl-C and a closed pipe into what a shell user expects."""

    def warn(message: Warning | str, *_: object, **__: object) -> None:
        note(f"Warning: {with_dashes(' '.join(str(message).splitlines()), parameters())}")

    def fail(message: str) -> None:
        note(f"Error: {message}")
        sys.exit(MISTAKE)

    try:
        with warnings.catch_warnings():
            warnings.showwarning = warn
            yield
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except KeyboardInterrupt:
        note("Interrupted.")
        sys.exit(INTERRUPTED)
    except click.ClickException as error:
        fail(error.format_message())
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (ValueError, TypeError, KeyError, MemoryError, ImportError) as error:
        message = error.args[0] if isinstance(error, KeyError) and error.args else error
        fail(with_dashes(str(message) or "out of memory", parameters()))
