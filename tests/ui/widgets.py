"""Finding and using widgets on a page that `AppTest` has drawn."""


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception


def text(elements):
    return " ".join(element.value for element in elements).replace("\\", "")
