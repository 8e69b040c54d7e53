"""Puts this checkout ahead of any installed cpcc, so that a submitted job runs the code sent with it."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "platform")]
