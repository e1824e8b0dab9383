"""The example page, in a real browser."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from chromium import FLAGS, needs_chromium
from locations import EXAMPLES

import fuzzcompile
from fuzzcompile import formats
from fuzzcompile.verification.toolchain import output_of


@pytest.fixture
def address(tmp_path):
    shutil.copy(EXAMPLES / "tipper.html", tmp_path)
    model = formats.read(EXAMPLES / "tipper.fuzz").model
    (tmp_path / "tipper.js").write_text(fuzzcompile.emit(model, "js"), encoding="utf-8")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/tipper.html"
        server.shutdown()


@pytest.mark.slow
@needs_chromium
def test_the_page_shows_the_tip_and_the_rules_that_fired(address, tmp_path):
    flags = [*FLAGS, f"--user-data-dir={tmp_path / 'profile'}"]
    page = output_of(["chromium", *flags, "--dump-dom", address])
    assert "Tip 19.86%" in page
    assert "if service is good then tip is medium" in page
    assert "then tip is low" not in page
