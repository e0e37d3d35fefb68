"""The humanbase application. Its public interface is the command line."""

__all__: list[str] = []
