"""The regions, the grid, and the labels on it."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from kibitz.app.layers.marks import INK, SHADE, faded, ring, tag
from kibitz.app.layers.scene import LINGER_S, Scene, Viewport, name_of
from kibitz.core.geometry import Grid
from kibitz.core.project.events import Side

MARKER_RADIUS = 6.0
REGION_COLOUR = "#ffffff"


def cell_rect(box: QRectF, grid: Grid, grid_id: int) -> QRectF:
    gx, gy = grid.coordinates(grid_id)
    width, height = box.width() / grid.columns, box.height() / grid.rows
    return QRectF(box.left() + gx * width, box.top() + gy * height, width, height)


def paint_lattice(painter: QPainter, box: QRectF, grid: Grid, alpha: float) -> None:
    xs = (box.left() + box.width() * n / grid.columns for n in range(1, grid.columns))
    ys = (box.top() + box.height() * n / grid.rows for n in range(1, grid.rows))
    lines = [QLineF(x, box.top(), x, box.bottom()) for x in xs]
    lines += [QLineF(box.left(), y, box.right(), y) for y in ys]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(faded(REGION_COLOUR, alpha), 1))
    painter.drawLines(lines)
    painter.setPen(QPen(faded(REGION_COLOUR, min(2.5 * alpha, 1)), 1))
    painter.drawRect(box)


def paint_grid(painter: QPainter, view: Viewport, scene: Scene) -> None:
    grids = {"board": scene.grid, "hand": scene.regions.slot_grid, "gauge": Grid(1, 1)}
    for name, rect in scene.regions.named.items():
        paint_lattice(painter, view.rect(rect), grids[name], 0.2)


def paint_labels(painter: QPainter, view: Viewport, scene: Scene) -> None:
    """Paint the labels near the scene's time.

    An own move is a disc, the opponent's a diamond, and one still to come a dotted ring.
    """
    board = view.rect(scene.regions.board)
    unplaced = 0
    for event in scene.visible_events:
        colour, age_s = scene.colour(event.action_id), scene.t - event.t
        coming = age_s < -1e-3
        if coming and not event.is_own_move:
            continue
        painter.setOpacity(min(1.0, 1.35 - age_s / LINGER_S))
        name = name_of(event.action_id)
        if event.point_px is None:
            centre = QPointF(board.center().x(), board.top() + 22 * unplaced - 8)
            unplaced += 1
        else:
            centre = view.point(event.point_px)
            painter.setPen(QPen(INK, 1.5))
            painter.setBrush(colour)
            if coming:
                ring(painter, centre, MARKER_RADIUS, colour, dashed=True)
            elif event.side is Side.OWN:
                painter.drawEllipse(centre, MARKER_RADIUS, MARKER_RADIUS)
            else:
                corners = ((8, 0), (0, 8), (-8, 0), (0, -8))
                painter.drawPolygon(QPolygonF([centre + QPointF(*each) for each in corners]))
        text = f"played {name}" if coming else name
        tag(painter, centre + QPointF(0, 22), text, colour, board)
    painter.setOpacity(1)


def paint_proposals(painter: QPainter, view: Viewport, scene: Scene) -> None:
    """Paint each proposal as a dashed square, left open so that the move itself can be seen."""
    for event in scene.proposals:
        if event.point_px and -0.6 <= scene.t - event.t <= LINGER_S:
            centre, colour = view.point(event.point_px), scene.colour(event.action_id)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in (QPen(SHADE, 4), QPen(colour, 2, Qt.PenStyle.DashLine)):
                painter.setPen(pen)
                painter.drawRect(QRectF(centre - QPointF(22, 22), centre + QPointF(22, 22)))
            whose = "opponent's " if event.side is Side.OPPONENT else ""
            text = f"{whose}{name_of(event.action_id)}?"
            tag(painter, centre + QPointF(0, 35), text, colour, view.rect(scene.regions.board))


def paint_shown(painter: QPainter, view: Viewport, scene: Scene) -> None:
    """Paint what the overlay suggested at this moment, in a recording that was made live."""
    for shown in scene.shown:
        if shown.start_s <= scene.t < shown.end_s:
            centre, colour = (
                view.point(scene.regions.board.to_pixels(shown.board_xy)),
                scene.colour(shown.action_id),
            )
            ring(painter, centre, 14, colour, dashed=True)
            tag(
                painter,
                centre - QPointF(0, 28),
                f"shown live: {shown.action_id}",
                colour,
                view.rect(scene.regions.board),
            )
