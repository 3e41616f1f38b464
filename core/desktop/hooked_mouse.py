"""The left mouse button on Windows and macOS, through pynput. The keyboard is never listened to."""

from collections.abc import Callable

from kibitz.core.desktop.system import OnMouse


def watch(on_mouse: OnMouse, on_ready: Callable[[], None]) -> None:
    from pynput import mouse

    def on_click(x: float, y: float, button: object, pressed: bool) -> None:
        if button == mouse.Button.left:
            on_mouse(pressed, round(x), round(y))

    with mouse.Listener(on_click=on_click) as listener:
        listener.join(0.2)  # without permission, macOS lets it start and it ends at once
        if listener.is_alive():
            on_ready()
            listener.join()
