"""Finding widgets on a page that `AppTest` has drawn."""


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)
