#include "textflag.h"

// HEADS loads the heads of four entries, and zeroes their counts. AVX2 compares only
// signed numbers, so each head has its top bit flipped.
#define HEADS(offset, heads, counts) \
	VMOVDQU     offset(AX), heads           \
	VPUNPCKLQDQ 32+offset(AX), heads, heads \
	VPERMQ      $0xd8, heads, heads         \
	VPXOR       Y8, heads, heads            \
	VPXOR       counts, counts, counts

// COUNT adds one for each head that is greater than Y9's.
#define COUNT(heads, counts) \
	VPCMPGTQ Y9, heads, Y10 \
	VPSUBQ   Y10, counts, counts

// func countLesserAVX2(lesser *[mostSmall]uint64, entries *[mostSmall]entry, n int)
TEXT ·countLesserAVX2(SB), NOSPLIT, $0-24
	MOVQ     lesser+0(FP), DI
	MOVQ     entries+8(FP), SI
	MOVQ     n+16(FP), CX
	SHLQ     $4, CX
	ADDQ     SI, CX
	MOVQ     SI, AX
	VPCMPEQQ Y8, Y8, Y8
	VPSLLQ   $63, Y8, Y8

sixteen:
	HEADS(0, Y0, Y4)
	HEADS(64, Y1, Y5)
	HEADS(128, Y2, Y6)
	HEADS(192, Y3, Y7)
	MOVQ SI, BX

other:
	VPBROADCASTQ (BX), Y9
	VPXOR        Y8, Y9, Y9
	COUNT(Y0, Y4)
	COUNT(Y1, Y5)
	COUNT(Y2, Y6)
	COUNT(Y3, Y7)
	ADDQ         $16, BX
	CMPQ         BX, CX
	JB           other

	VMOVDQU Y4, (DI)
	VMOVDQU Y5, 32(DI)
	VMOVDQU Y6, 64(DI)
	VMOVDQU Y7, 96(DI)
	ADDQ    $128, DI
	ADDQ    $256, AX
	CMPQ    AX, CX
	JB      sixteen
	VZEROUPPER
	RET
