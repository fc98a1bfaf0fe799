"""The parties' pages, which are plain HTTP and never enter Streamlit."""
