"""Everything the command says on standard error, and the exit status that goes with it."""

import ast
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import click

from basketry.errors import InputError, InputWarning
from basketry.terminal import printable

MISTAKE = 2
INTERRUPTED = 128 + signal.SIGINT

_QUOTED = r"""(?<!\w)(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_LITERAL = rf"{_QUOTED}|\[(?:{_QUOTED}|[^\]'\"])*\]|True|False|-?\d+(?:\.\d+)?(?:e-?\d+)?"
_FUNCTIONS = {"count_itemsets": "`basketry itemsets --count`", "iter_itemsets": "`basketry itemsets -o FILE`"}


def prepare_streams() -> None:
    """Make the output the same in every locale and environment."""
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # Under PYTHONUNBUFFERED, a write that Ctrl-Z cuts short would silently lose the rest of its rows.
        sys.stdout = open(sys.stdout.fileno(), "w", closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def note(message: str) -> None:
    """Print on standard error. Control characters from the user's data are shown, not obeyed."""
    click.echo("\n".join(printable(line) for line in message.split("\n")), err=True)


def with_dashes(message: str, options: Sequence[str]) -> str:
    """Respell a message's Python options, such as `item="Item"`, as typed in a shell.

    Quoted text is the user's own and stays as it is.
    """
    name = rf"(?:{'|'.join([*options, *_FUNCTIONS])})\b"
    pattern = (
        rf"{_QUOTED}|(?<![\w/.-])({name})(?:(=)({_LITERAL})?(?:,(?= {name}=(?:{_LITERAL})))?)?(?![\w/]|\.\w)"
    )

    def respell(match: re.Match[str]) -> str:
        word, equals, literal = match.groups()
        if word is None or not (equals or "_" in word):
            return match[0]
        try:
            value = ast.literal_eval(literal or "...")
        except (ValueError, SyntaxError):
            value = literal
        return _FUNCTIONS.get(word) or InputError({word: value}).for_command_line()

    return re.sub(pattern, respell, message)


def _spell(problem: object, parameters: Sequence[click.Parameter]) -> str:
    if isinstance(problem, InputError | InputWarning) and any(isinstance(p, Mapping) for p in problem.parts):
        return problem.for_command_line()
    if "rules(data=...)" in str(problem):
        return "These stored itemsets lack counts that their rules need. Mine the rules from the data."
    flags = [flag for parameter in parameters for flag in parameter.opts if flag.startswith("--")]
    return with_dashes(str(problem), [flag[2:].replace("-", "_") for flag in flags])


def in_shell_terms(sentence: str) -> str:
    """A sentence from the library, with the running command's options."""
    return _spell(sentence, click.get_current_context().command.params)


@contextmanager
def reporting(parameters: Callable[[], Sequence[click.Parameter]]) -> Iterator[None]:
    """Turn warnings, mistakes, Ctrl-C and a closed pipe into what a shell user expects."""

    def warn(message: Warning | str, *_: object, **__: object) -> None:
        note(f"Warning: {' '.join(_spell(message, parameters()).splitlines())}")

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
    except (ValueError, KeyError, MemoryError, ImportError) as error:
        problem = error.args[0] if isinstance(error, KeyError) and error.args else error
        fail(_spell(problem, parameters()) or "Out of memory.")
