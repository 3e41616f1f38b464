"""Times as people read them."""


def clock(t: float, digits: int = 2) -> str:
    t = round(t, digits)
    minutes, seconds = divmod(abs(t), 60)
    return f"{'−' * (t < 0)}{minutes:.0f}:{seconds:0{2 + bool(digits) + digits}.{digits}f}"
