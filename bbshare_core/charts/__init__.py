"""Functions that turn values into Plotly figures. No other package imports Plotly."""
