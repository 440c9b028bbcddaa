"""These functions turn drawings into PNG, SVG or PDF files."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator, QSvgRenderer

_SHARPNESS = 3
"""The pixels of a PNG for each one on screen, which gives about 300 to the inch."""
_SUBPATH = re.compile(r"M(\S+)([^MZ]*)Z")
_CLIP_PATH = re.compile(rb"<clipPath.*?</clipPath>", re.DOTALL)


def of_painting(paint: Callable[[QPainter], object], size: QSize, suffix: str) -> bytes:
    """Return the file of what `paint` draws, for the suffix png, svg or pdf."""
    file, resolution = QBuffer(), QImage(1, 1, QImage.Format.Format_Mono).logicalDpiX()
    if suffix == "svg":
        svg = QSvgGenerator(size=size, viewBox=QRectF(0, 0, size.width(), size.height()))
        svg.setOutputDevice(file)
        svg.setResolution(resolution)
        with QPainter(svg) as painter:
            paint(painter)
    elif suffix == "pdf":
        file.open(QBuffer.OpenModeFlag.WriteOnly)
        pdf, points = QPdfWriter(file), QSizeF(size) * (72 / resolution)
        pdf.setResolution(resolution)
        pdf.setPageSize(
            QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        pdf.setPageMargins(QMarginsF())
        with QPainter(pdf) as painter:
            paint(painter)
    else:
        image = QImage(size * _SHARPNESS, QImage.Format.Format_RGB32)
        image.fill("white")
        image.setDevicePixelRatio(_SHARPNESS)
        with QPainter(image) as painter:
            paint(painter)
        QImageWriter(file, b"png").write(image)
    return bytes(file.data().data())


def of_plot(view: Any, suffix: str) -> bytes:
    """Return the file of a pyqtgraph plot, for the suffix png, svg or pdf."""
    # An axis learns how much room its labels need by being painted.
    for _ in range(2):
        view.grab()
        view.plotItem.layout.activate()
    svg = _svg_of(view)
    # Painted from the drawing, because pyqtgraph's own lines stay thin at a higher resolution.
    area = QRectF(0, 0, view.width(), view.height())
    # Qt would draw the outline of a clip path, as a black frame.
    paint = QSvgRenderer(_CLIP_PATH.sub(b"", svg)).render
    return svg if suffix == "svg" else of_painting(lambda it: paint(it, area), view.size(), suffix)


def _svg_of(view: Any) -> bytes:
    """Export a plot as SVG. pyqtgraph cannot parse the Z that ends a path, so it becomes a line."""
    exporter = import_module("pyqtgraph.exporters.SVGExporter")
    correct = exporter.correctCoordinates

    def correct_closed(node: Any, *others: Any) -> None:
        for path in node.getElementsByTagName("path"):
            path.setAttribute("d", _SUBPATH.sub(r"M\1\2L\1", path.getAttribute("d")))
        correct(node, *others)

    exporter.correctCoordinates = correct_closed  # type: ignore[attr-defined]
    try:
        writer = exporter.SVGExporter(view.scene())
        writer.params["scaling stroke"] = True
        svg: bytes = writer.export(toBytes=True)
    finally:
        exporter.correctCoordinates = correct  # type: ignore[attr-defined]
    # Not every renderer takes the background's size as a percentage.
    size = f'width="{view.width()}" height="{view.height()}"'
    return svg.replace(b'width="100%" height="100%"', size.encode(), 1)
