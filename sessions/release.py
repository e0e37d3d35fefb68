# The distribution takes its version from here, since asking the installer for it slows every start.
VERSION = "0.1.0"
