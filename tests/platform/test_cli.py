import argparse

from cpcc_platform import cli


def unexplained(parser):
    if not parser.description:
        yield parser.prog
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from unexplained(command)
        elif not action.help:
            yield f"{parser.prog} {action.dest}"
    assert parser.format_help()  # A stray % in a help text fails only here.


def test_every_command_and_option_has_help():
    assert not list(unexplained(cli.build_parser()))
