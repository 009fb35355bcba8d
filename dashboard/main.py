"""What `panel serve dashboard` runs for each visitor."""

from dashboard.page import page

page().servable()
