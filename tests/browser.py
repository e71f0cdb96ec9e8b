"""Opens a page in headless Chromium at a given width, and says what it made of it."""

import html
import json
import os
import re
import shutil
import subprocess

from tests.conftest import require

_PROBE = """
<iframe width="{width}" height="800" srcdoc="{page}" onload="
    const page = this.contentDocument;
    document.body.textContent = 'SEEN' + JSON.stringify({{
        text: page.body.innerText,
        answers_end: page.querySelector('.answers')?.getBoundingClientRect().bottom,
        scripts: page.scripts.length,
        images: page.images.length,
        broken_images: [...page.images].filter(image => !image.naturalWidth).length,
        remote: page.querySelectorAll('[href], [src]:not([src^=data])').length,
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    }}) + 'SEEN'"></iframe>
"""


def look_at(page, folder, width):
    chromium = require(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    probe = folder / "probe.html"
    framed = _PROBE.format(width=width, page=html.escape(page))
    probe.write_text('<meta charset="utf-8">' + framed, encoding="utf-8")
    command = [
        *(chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *(f"--user-data-dir={folder / 'browser'}", "--dump-dom", probe.as_uri()),
    ]
    dom = subprocess.run(
        command, capture_output=True, encoding="utf-8", check=True, timeout=120
    ).stdout
    return json.loads(html.unescape(re.search("SEEN(.*)SEEN", dom)[1]))
