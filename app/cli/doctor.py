def doctor() -> None:
    """Check capture, scaling, click-through, clean pixels and devices on this computer."""
    from kibitz.app.live.doctor import examine
    from kibitz.app.widgets.application import make_application

    make_application()
    for check in examine():
        print(f"{'ok' if check.passed else 'NO':2}  {check.name}: {check.finding}")
