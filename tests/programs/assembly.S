// Hand-written functions, with the faults that such code has in the wild.
        .text

// No unwind information, no symbol size, and the frame pointer is a loop counter.
        .globl without_cfi
without_cfi:
        push %rbp
        push %rbx
        sub $24, %rsp
        mov %rdi, %rbx
        mov $50000000, %ebp
1:      imul %eax, %eax
        dec %ebp
        jnz 1b
        mov $3, %edi
        call *%rbx
        add $24, %rsp
        pop %rbx
        pop %rbp
        ret

// The only way to the return is a jump through a register, as in GMP.
        .globl computed_jump
computed_jump:
        push %rbp
        xor %ebp, %ebp
        lea 2f(%rip), %rdx
1:      imul %eax, %eax
        dec %rdi
        jnz 1b
        jmp *%rdx
2:      pop %rbp
        ret

// The caller's stack pointer is found through a word below the present one, as in OpenSSL's SHA-512.
        .globl cfa_in_red_zone
        .type cfa_in_red_zone, @function
cfa_in_red_zone:
        .cfi_startproc
        mov %rsp, %rax
        .cfi_def_cfa_register %rax
        push %rax
        push $0
        mov %rax, -8(%rsp)
        .cfi_escape 0x0f, 5, 0x77, 0x78, 0x06, 0x23, 8  // CFA = [rsp - 8] + 8
1:      imul %eax, %eax
        dec %rdi
        jnz 1b
        mov 8(%rsp), %rsp
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size cfa_in_red_zone, . - cfa_in_red_zone

// The unwind information knows nothing of the push.
        .globl wrong_cfi
        .type wrong_cfi, @function
wrong_cfi:
        .cfi_startproc
        push $0
1:      imul %eax, %eax
        dec %rdi
        jnz 1b
        pop %rax
        ret
        .cfi_endproc
        .size wrong_cfi, . - wrong_cfi

        .section .note.GNU-stack, "", @progbits
