"""axe-core, on whatever a page shows."""

import re
from pathlib import Path
from urllib.parse import urlsplit

FRONTEND = Path(__file__).parents[2] / "frontend"
AXE = FRONTEND / "node_modules/axe-core/axe.min.js"
# What is fading in has not yet reached its contrast.
RUN = """async () => {
    const passing = document.getAnimations().filter((each) => each instanceof CSSTransition);
    await Promise.allSettled(passing.map((each) => each.finished));
    const within = document.querySelector("[role=dialog]") ?? document;
    const { violations } = await axe.run(within, { resultTypes: ["violations"], preload: false });
    return violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}"""


def violations(page):
    """Of the dialog, if one is open."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    return page.evaluate(RUN)


def accessible(page, route=None):
    """A screen names its route, so that a test can tell that none is left out."""
    if route:
        pattern = route.replace("*", ".+").replace(":id", "[^/]+")
        assert re.fullmatch(pattern, urlsplit(page.url).path), page.url
    # A page that changes under axe can seem at fault, so a finding must hold a second time.
    assert not (violations(page) and (found := violations(page))), found
