"""With pages/ and app.py, the only Streamlit. It does no arithmetic of its own."""
