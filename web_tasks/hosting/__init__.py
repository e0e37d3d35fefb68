"""A browser on this machine for a person elsewhere: sandboxed, and shown in their web page over VNC."""
