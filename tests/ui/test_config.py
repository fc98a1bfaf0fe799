import tomllib

from streamlit import config

from bbshare_core.paths import APP_ROOT
from bbshare_core.ui.preload import BUNDLES

SETTINGS = tomllib.loads((APP_ROOT / ".streamlit" / "config.toml").read_text())


def test_streamlit_still_knows_every_option_that_we_set():
    def names(table, prefix=""):
        for key, value in table.items():
            yield from (
                names(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]
            )

    assert "runner.postScriptGC" in set(names(SETTINGS)) <= set(config.get_config_options())


def test_the_plotly_bundle_to_preload_is_found():
    assert len(BUNDLES) == 1


def test_the_server_is_private_by_default():
    assert SETTINGS["server"]["address"] == "127.0.0.1"
    assert SETTINGS["browser"]["gatherUsageStats"] is False
