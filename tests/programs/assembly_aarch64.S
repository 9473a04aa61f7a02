// Hand-written functions with no unwind information, or with a wrong one.
        .text
        .globl without_cfi, computed_jump, wrong_cfi, signal_entry, signal_return

        .type without_cfi, %function
without_cfi:
        stp x29, x30, [sp, #-48]!
        mov x29, sp
        stp x19, x20, [sp, #16]
        str d8, [sp, #32]
        sub sp, sp, #64
        mov x19, #2
        mov x20, x0
1:      blr x20
        subs x19, x19, #1
        b.ne 1b
        mov sp, x29
        ldr d8, [sp, #32]
        ldp x19, x20, [sp, #16]
        ldp x29, x30, [sp], #48
        ret
        .size without_cfi, . - without_cfi

        .type computed_jump, %function
computed_jump:
        adr x1, 2f
1:      br x1
2:      sub x0, x0, #1
        cbnz x0, 1b
        ret
        .size computed_jump, . - computed_jump

// Its unwind information has the return address stay in the link register.
        .type wrong_cfi, %function
wrong_cfi:
        .cfi_startproc
        str x30, [sp, #-16]!
        .cfi_def_cfa_offset 16
        bl computed_jump
        .cfi_offset x30, -16
        ldr x30, [sp], #16
        .cfi_def_cfa_offset 0
        .cfi_restore x30
        ret
        .cfi_endproc
        .size wrong_cfi, . - wrong_cfi

// The emulator runs a handler's first instruction in the step that delivers the signal.
signal_entry:
        nop
        b handler

// As in the kernel's vdso.
        nop
signal_return:
        mov x8, #139
        svc #0

        .section .note.GNU-stack, "", %progbits
