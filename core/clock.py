"""Times as people read them."""


def clock(t: float, digits: int = 2) -> str:
    minutes, seconds = divmod(round(t, digits), 60)
    return f"{minutes:.0f}:{seconds:0{2 + bool(digits) + digits}.{digits}f}"
