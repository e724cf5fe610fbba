from tests.controllers.vm.fixtures import machine, serve

__all__ = ["machine", "serve"]
