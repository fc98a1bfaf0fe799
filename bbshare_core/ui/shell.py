"""The script that Streamlit runs for every page."""

from importlib import import_module

from bbshare_core.ui import warmup

warmup.imports().result()
import_module("bbshare_core.ui.frame").draw()
