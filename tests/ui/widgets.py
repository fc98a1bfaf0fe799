"""Finding and using widgets on a page that `AppTest` has drawn."""

from tests.importing.samples import as_bytes


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception


def text(elements):
    return " ".join(element.value for element in elements).replace("\\", "")


def upload(app, label, files):
    """Put {name: text or bytes} into the box whose label starts with `label`."""
    box = next(box for box in app.file_uploader if box.label.startswith(label))
    sent = [(name, as_bytes(content), "text/plain") for name, content in files.items()]
    assert not box.set_value(sent if box.accept_multiple_files else sent[0]).run().exception
    return app
