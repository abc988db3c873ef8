#include "textflag.h"

// MARK sets R to the mask of 16 bytes.
#define MARK(offset, R) \
	MOVOU    offset(SI), X3 \
	MOVO     X3, X4         \
	MOVO     X3, X5         \
	PCMPEQB  X0, X3         \
	PCMPEQB  X1, X4         \
	PCMPEQB  X2, X5         \
	POR      X4, X3         \
	POR      X5, X3         \
	PMOVMSKB X3, R

// func delimiterMask(window *[windowSize]byte, set delimiters) uint32
TEXT ·delimiterMask(SB), NOSPLIT, $0-20
	MOVQ window+0(FP), SI

	// Fill X0, X1 and X2 with one delimiter each.
	MOVL      set+8(FP), AX
	MOVD      AX, X2
	PUNPCKLBW X2, X2
	PUNPCKLWL X2, X2
	PSHUFD    $0x00, X2, X0
	PSHUFD    $0x55, X2, X1
	PSHUFD    $0xaa, X2, X2

	MARK(0, AX)
	MARK(16, BX)
	SHLL $16, BX
	ORL  BX, AX
	MOVL AX, ret+16(FP)
	RET
