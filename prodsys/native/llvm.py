"""LLVM, through llvmlite: optimising a module, making machine code of it, and loading that into this process."""

from collections.abc import Mapping
from functools import cache
from typing import Any


@cache
def binding() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


def identity() -> str:
    """Machine code is of use only where this is the same."""
    return repr((binding().llvm_version_info, binding().get_process_triple(), _processor()))


def parse(assembly: str, context: Any = None) -> Any:
    module = binding().parse_assembly(assembly, context or binding().create_context())
    module.triple, module.data_layout = binding().get_process_triple(), str(_target_machine().target_data)
    return module


def optimise(module: Any) -> None:
    """Only the function `entry` stays public."""
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != "entry":
            symbol.linkage = "internal"
    options = binding().create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = options.slp_vectorization = False  # the loops of a search are short
    options.loop_unrolling = not uses_fixed(module)  # in a strategy they are shorter still
    machine = _target_machine()  # the passes do not keep it alive
    passes = binding().create_pass_builder(machine, options)
    _run(passes.getModulePassManager(), module, passes)


def _inline_fixed(module: Any) -> None:
    """Otherwise the optimiser finds out late which routines are called, and does its work twice."""
    manager, machine = binding().create_new_module_pass_manager(), _target_machine()
    manager.add_always_inliner_pass()
    manager.add_sroa_pass()
    manager.add_sccp_pass()
    manager.add_simplify_cfg_pass()
    _run(manager, module, binding().create_pass_builder(machine, binding().create_pipeline_tuning_options()))


def _run(manager: Any, module: Any, passes: Any) -> None:
    manager.run(module, passes)
    binding().newpassmanagers.NewPassManager._dispose(manager)  # llvmlite's `close` finds another, which frees nothing
    manager.detach()


def with_fixed(bitcode: bytes, constants: Mapping[int, int | bytes]) -> Any:
    """The module, optimised with a definition of `machine.fixed`.

    For each of these numbers that gives a constant: an integer, or the address of the entry of some more bitcode, which
    is inlined where it is called. For any other number it gives the value that it is passed.
    """
    context = binding().create_context()
    module = binding().parse_bitcode(bitcode, context)
    declarations, choices, chosen = [], [], "%value"
    for number, constant in constants.items():
        text = str(constant) if isinstance(constant, int) else f"ptrtoint (ptr @routine{number} to i64)"
        if isinstance(constant, bytes):
            routine = binding().parse_bitcode(constant, context)
            routine.get_function("entry").add_function_attribute("alwaysinline")
            routine.get_function("entry").name = f"routine{number}"
            module.link_in(routine)
            declarations.append(f"declare void @routine{number}()")
        choices.append(f"%is{number} = icmp eq i64 %number, {number}")
        choices.append(f"%choice{number} = select i1 %is{number}, i64 {text}, i64 {chosen}")
        chosen = f"%choice{number}"
    definition = ["define i64 @fixed(i64 %number, i64 %value) alwaysinline {", *choices, f"ret i64 {chosen}", "}"]
    module.link_in(parse("\n".join([*declarations, *definition]), context))
    _inline_fixed(module)
    optimise(module)
    return module


def uses_fixed(module: Any) -> bool:
    return any(function.name == "fixed" for function in module.functions)


def machine_code(module: Any) -> bytes:
    if uses_fixed(module):
        module = with_fixed(module.as_bitcode(), {})
    code: bytes = _target_machine().emit_object(module)
    return code


def load(code: bytes) -> tuple[int, object]:
    """The address of `entry`, and what must be kept for as long as that is used."""
    engine = binding().create_mcjit_compiler(binding().parse_assembly(""), _target_machine())
    engine.add_object_file(binding().ObjectFileRef.from_data(code))
    engine.finalize_object()
    return int(engine.get_function_address("entry")), engine


@cache
def _processor() -> dict[str, str]:
    return {"cpu": binding().get_host_cpu_name(), "features": binding().get_host_cpu_features().flatten()}


def _target_machine() -> Any:
    target = binding().Target.from_triple(binding().get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(opt=3, reloc=relocation, codemodel="jitdefault", jit=True, **_processor())
