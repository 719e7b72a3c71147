//go:build !purego

#include "textflag.h"

// func prefetch(index []int32, value []float32)
TEXT ·prefetch(SB), NOSPLIT, $0-48
	MOVQ index_base+0(FP), SI
	MOVQ index_len+8(FP), CX
	MOVQ value_base+24(FP), DI

line:
	PREFETCHT0 (SI)
	PREFETCHT0 (DI)
	ADDQ       $64, SI
	ADDQ       $64, DI
	SUBQ       $16, CX
	JGT        line
	RET
