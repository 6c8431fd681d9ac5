"""A first scenario, from what a user already has."""

import os

from mirrorlab._command import Answer, call
from mirrorlab._scenario import Scenario, load
from mirrorlab._values import Time, time_text

File = str | os.PathLike[str]


class Draft(Answer):
    """As `mirrorlab init --json`: `draft.scenario` is the text, and `draft.guesses` lists what to replace in it."""

    def load(self) -> Scenario:
        """The scenario as its file now is."""
        if not self["written"]:
            raise ValueError('nothing was written, since `out` was "-"')
        return load(os.path.join(self._folder, self["written"][0]))

    _folder: str = ""


def init(
    *files: File,
    out: File | None = None,
    force: bool = False,
    flow: str | None = None,
    client: str | None = None,
    kafka: str | None = None,
    dialect: str | None = None,
    bootstrap: str | None = None,
    command_config: File | None = None,
    topics: str | None = None,
    sample: Time | None = None,
    timeout: Time | None = None,
    progress: bool | None = None,
) -> Draft:
    """Writes a commented scenario from config files, a topic table or, with `bootstrap`, a live cluster.

    The arguments are the options of `mirrorlab init`. `out` is scenario.yaml unless it is given, and a file that exists
    is replaced only with `force`.
    """
    draft = call(
        Draft,
        "init",
        *files,
        progress=progress,
        out=out,
        force=force,
        flow=flow,
        client=client,
        kafka=kafka,
        dialect=dialect,
        bootstrap=bootstrap,
        command_config=command_config,
        topics=topics,
        sample=time_text(sample),
        timeout=time_text(timeout),
    )
    draft._folder = os.getcwd()
    return draft
