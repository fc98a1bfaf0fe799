"""What each party's rows are worth to one shared model, and how many more it must supply."""

from bbshare_core.ui import navigation
from bbshare_core.ui.questions import show_question
from bbshare_core.ui.rates.page import show

show()
navigation.link("payments", "Back to the payments of the current deal")
show_question()
