"""The only Plotly: values in, figure out."""
