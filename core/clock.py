"""Times as people read them."""


def clock(t: float, digits: int = 2) -> str:
    minutes, seconds = divmod(round(abs(t), digits), 60)
    return f"{'−' * (t < 0)}{minutes:.0f}:{seconds:0{2 + bool(digits) + digits}.{digits}f}"
