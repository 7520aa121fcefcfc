"""numba's compiler without the work that is thrown away, which is much of a first run's wait."""

from types import SimpleNamespace
from typing import Any

from llvmlite.binding import parse_assembly
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelCode(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        """The wrapper that unpacks Python's arguments is long, and gains nothing by optimising."""
        if module.name == "wrapper":
            for function in module.functions:
                if not function.is_declaration and function.name.startswith("_ZN7cpython"):
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """numba would also set up its passes for each function that is only declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def serialize_using_object_code(self) -> Any:
        """numba adds the bitcode, which is slow to load. Of that, only the names are ever used."""
        names = (f'@"{one.name}" = global i8 0' for one in self.get_defined_functions())
        stub = parse_assembly("\n".join(names)).as_bitcode()
        return self.name, "object", (self._get_compiled_object(), stub)


class _HelperCode(_KernelCode):
    """Its callers take it in and optimise it there, so it needs no machine code of its own."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # which would write into the machine code


class KernelCompiler(Compiler):  # type: ignore[misc]
    code = _KernelCode

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.code(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class HelperCompiler(KernelCompiler):
    code = _HelperCode
