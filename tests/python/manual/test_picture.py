"""Draws the README's picture, with the package's own plot."""

import hashlib

import matplotlib
from matplotlib import pyplot

import mirrorlab as ml

from .pages import HOW_TO_UPDATE, ROOT, UPDATE

PICTURE = ROOT / "docs/broker-crash.svg"
SERIES = ["dr.lag", "dr.throughput", "backup.smallest_isr"]


def test_the_picture_shows_what_the_demo_does():
    result = ml.run("broker-crash")
    # The picture carries a digest of its data, since its own bytes depend on the fonts at hand.
    digest = hashlib.sha256(result.timeline[["time", *SERIES]].to_csv(float_format="%.3g").encode()).hexdigest()
    if UPDATE:
        matplotlib.use("agg")
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "mirrorlab"}):
            figure = result.plot(SERIES)
            figure.set_figheight(4.2)
            figure.savefig(PICTURE, metadata={"Date": None, "Identifier": digest})
        pyplot.close(figure)
    assert digest in PICTURE.read_text(), f"{PICTURE.name} is stale; {HOW_TO_UPDATE}"
