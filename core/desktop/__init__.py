"""The computer's screens, windows and mouse. It only ever reads them."""
