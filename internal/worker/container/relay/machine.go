package relay

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// argument is a number or an address of 32 bits, or else result.
type argument int64

// result stands for what the last system call returned.
const result argument = -1

// systemCall has the call's number on each architecture.
type systemCall struct{ amd64, arm64 argument }

var (
	sysClone      = systemCall{56, 220}
	sysClose      = systemCall{3, 57}
	sysConnect    = systemCall{42, 203}
	sysDup3       = systemCall{292, 24}
	sysExecve     = systemCall{59, 221}
	sysExitGroup  = systemCall{231, 94}
	sysNanosleep  = systemCall{35, 101}
	sysOpenat     = systemCall{257, 56}
	sysPpoll      = systemCall{271, 73}
	sysPrctl      = systemCall{157, 167}
	sysRead       = systemCall{0, 63}
	sysSetsockopt = systemCall{54, 208}
	sysSocket     = systemCall{41, 198}
	sysWait4      = systemCall{61, 260}
	sysWrite      = systemCall{1, 64}
)

// condition is a test of the result. It has the test's code on each architecture.
type condition struct{ amd64, arm64 byte }

var (
	ifZero        = condition{0x4, 0x0}
	ifPositive    = condition{0xf, 0xc}
	ifNotPositive = condition{0xe, 0xd}
	// always is "no overflow", which a comparison with zero never causes.
	always = condition{0x1, 0x7}
)

// machine encodes the two things that a program does.
type machine struct {
	id   elf.Machine
	call func(systemCall, []argument) []byte
	// jump takes the distance from its own first byte. Its length does not depend on that.
	jump func(when condition, distance int) []byte
}

var machines = map[string]machine{
	"amd64": {elf.EM_X86_64, callAMD64, jumpAMD64},
	"arm64": {elf.EM_AARCH64, callARM64, jumpARM64},
}

func callAMD64(call systemCall, arguments []argument) []byte {
	const rax, rdx, rsi, rdi, r8, r10 = 0, 2, 6, 7, 8, 10
	var code []byte
	load := func(register byte, value argument) {
		if value == result {
			code = append(code, 0x48|register>>3, 0x89, 0xc0|register&7) // mov REGISTER, rax
			return
		}
		code = append(code, 0x40|register>>3, 0xb8|register&7) // mov REGISTER, VALUE
		code = binary.LittleEndian.AppendUint32(code, uint32(value))
	}
	registers := []byte{rdi, rsi, rdx, r10, r8}
	for i, value := range arguments {
		load(registers[i], value)
	}
	load(rax, call.amd64)
	return append(code, 0x0f, 0x05) // syscall
}

func jumpAMD64(when condition, distance int) []byte {
	const length = 9
	code := []byte{0x48, 0x85, 0xc0, 0x0f, 0x80 | when.amd64} // test rax, rax; jCC
	return binary.LittleEndian.AppendUint32(code, uint32(distance-length))
}

func callARM64(call systemCall, arguments []argument) []byte {
	const x8 = 8
	var code []uint32
	load := func(register uint32, value argument) {
		if value == result {
			code = append(code, 0xaa0003e0|register) // mov REGISTER, x0
			return
		}
		code = append(code, 0x52800000|uint32(value&0xffff)<<5|register) // movz
		code = append(code, 0x72a00000|uint32(value>>16)<<5|register)    // movk, lsl 16
	}
	// x0 holds the result, so it is set last.
	for i, value := range slices.Backward(arguments) {
		load(uint32(i), value)
	}
	load(x8, call.arm64)
	return encode(append(code, 0xd4000001)) // svc 0
}

func jumpARM64(when condition, distance int) []byte {
	instructions := uint32(distance/4-1) & 0x7ffff
	return encode([]uint32{0xf100001f, 0x54000000 | instructions<<5 | uint32(when.arm64)}) // cmp x0, 0; b.CC
}
