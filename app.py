"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from bbshare_core.parallel import use_one_blas_thread
from bbshare_core.paths import SHELL
from bbshare_core.ui.seat_route.route import SEAT_ROUTES
from bbshare_core.ui.sync.cookie import with_visitor_cookie
from bbshare_core.ui.sync.route import ROUTE
from bbshare_core.ui.warmup import prepare_first_page

use_one_blas_thread()
prepare_first_page()
app = st.App(SHELL, routes=[*SEAT_ROUTES, ROUTE], middleware=[Middleware(with_visitor_cookie)])
