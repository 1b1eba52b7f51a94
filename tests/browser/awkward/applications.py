"""Applications built with the real React and Vue, from the sources in tests/browser/frameworks."""

import subprocess
from pathlib import Path

import pytest

from tests.browser.awkward.case import Case, bare, code, data
from tests.browser.awkward.scattered import ROWS

SOURCES = Path(__file__).parent.parent / "frameworks"
FADE = "<style>.v-leave-active{transition:opacity .3s}.v-leave-to{opacity:0}</style>"


def bundles(folder):
    """Production builds, split into chunks, as pages to serve."""
    bundler = SOURCES / "node_modules/.bin/esbuild"
    if not bundler.exists():
        pytest.fail(f"React and Vue are not installed. Run `npm install --no-package-lock` in {SOURCES}", pytrace=False)
    options = ["--bundle", "--minify", "--splitting", "--format=esm", "--jsx=automatic", f"--outdir={folder}"]
    options += [f"--define:__VUE_{flag}__=false" for flag in ("PROD_DEVTOOLS", "PROD_HYDRATION_MISMATCH_DETAILS")]
    subprocess.run([bundler, "react-app.jsx", "vue-app.js", *options], cwd=SOURCES, check=True, capture_output=True)
    return {f"/bundles/{path.name}": code(path.read_text(encoding="utf-8"), 0.2) for path in folder.iterdir()}


def application(framework, name, *has):
    body = f"<div id=root data-app={name}></div><script type=module src=/bundles/{framework}-app.js></script>"
    return Case(bare(body, head=FADE), {"data": data()}, has, lacks=("Fetching", "One more"))


CASES = {
    "react-effect": application("react", "Effect", "medlar"),
    "react-suspense": application("react", "Suspended", "medlar", "last part"),
    "react-sliced-render": application("react", "Sliced", *ROWS),
    "react-windowed-list": application("react", "Windowed", *ROWS),
    "vue-transition": application("vue", "Faded", "medlar"),
    "vue-suspense": application("vue", "Suspended", "medlar", "last part"),
    "vue-custom-element": application("vue", "Element", "medlar", "last part"),
}
