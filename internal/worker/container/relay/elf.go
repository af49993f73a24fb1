package relay

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// The file is mapped twice: to be written as data, and to be executed as code.
const (
	dataAddress = 0x1000_0000
	codeAddress = 0x2000_0000
	// buffer is memory of its own, which starts as zeros.
	buffer     = 0x3000_0000
	bufferSize = 64 << 10

	fileHeaderSize = 64
	segmentSize    = 56
	headersSize    = fileHeaderSize + 3*segmentSize
)

// program is a list of instructions, and the data that they point at.
type program struct {
	instructions []instruction
	data         []byte
}

// instruction is a label, a jump or a system call.
type instruction struct {
	label string

	when   condition
	target string

	call      systemCall
	arguments []argument
}

func (p *program) label(name string) {
	p.instructions = append(p.instructions, instruction{label: name})
}

func (p *program) jump(when condition, target string) {
	p.instructions = append(p.instructions, instruction{when: when, target: target})
}

func (p *program) call(call systemCall, arguments ...argument) {
	p.instructions = append(p.instructions, instruction{call: call, arguments: arguments})
}

// store adds a value of a fixed size to the data, aligned to 8 bytes, and returns its address.
func (p *program) store(value any) argument {
	address := dataAddress + headersSize + len(p.data)
	p.data = append(p.data, encode(value)...)
	p.data = append(p.data, make([]byte, -len(p.data)&7)...)
	return argument(address)
}

// text stores a string of C, and texts a list of them.
func (p *program) text(text string) argument { return p.store([]byte(text + "\x00")) }

func (p *program) texts(texts []string) argument {
	var addresses []argument
	for _, text := range texts {
		addresses = append(addresses, p.text(text))
	}
	return p.store(append(addresses, 0))
}

func encode(value any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, value) // every value here has a fixed size
	return data
}

// assemble returns the machine code. It adds each label's offset to labels, so a second call gets every jump right.
func (p *program) assemble(m machine, labels map[string]int) []byte {
	var code []byte
	for _, next := range p.instructions {
		switch {
		case next.label != "":
			labels[next.label] = len(code)
		case next.target != "":
			code = append(code, m.jump(next.when, labels[next.target]-len(code))...)
		default:
			code = append(code, m.call(next.call, next.arguments)...)
		}
	}
	return code
}

func (p *program) executable(m machine) []byte {
	labels := map[string]int{}
	p.assemble(m, labels)
	code := p.assemble(m, labels)
	codeOffset := uint64(headersSize + len(p.data))
	size := codeOffset + uint64(len(code))

	header := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_EXEC), Machine: uint16(m.id), Version: uint32(elf.EV_CURRENT), Entry: codeAddress + codeOffset,
		Ehsize: fileHeaderSize, Phoff: fileHeaderSize, Phentsize: segmentSize, Phnum: 3,
	}
	segment := func(address, inFile, inMemory uint64, flags elf.ProgFlag) []byte {
		return encode(elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | flags), Vaddr: address, Filesz: inFile, Memsz: inMemory, Align: 64 << 10})
	}
	return slices.Concat(
		encode(header),
		segment(dataAddress, size, size, elf.PF_W),
		segment(codeAddress, size, size, elf.PF_X),
		segment(buffer, 0, bufferSize, elf.PF_W),
		p.data, code)
}
