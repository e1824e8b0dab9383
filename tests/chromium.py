"""How the tests start Chromium: headless, and without its own traffic."""

import os
import shutil

import pytest

_QUIET = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync"""
_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0

FLAGS = [*_QUIET.split(), *["--no-sandbox"] * _IS_ROOT]  # it will not start as root with one

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
