from doctray.ui.start import run_window

if __name__ == "__main__":
    import sys

    sys.exit(run_window(sys.argv[1:]))
