// Package relay writes the first process of a function's container: a Linux program of about 1 KiB
// that starts the function, and joins its own standard input and output to the function's port.
//
// A container with no network cannot publish a port, and a socket in a mounted folder does not cross
// into the virtual machine that Docker uses on macOS and Windows. Standard input and output do. They
// also tie the container's life to ours: however we end, the input closes and the relay exits.
//
// The program is generated, since cuegate may itself be built for another system, or linked with a C
// library that the image lacks. It is only a list of system calls (this file), which machine.go
// encodes for a processor and elf.go puts into an executable.
package relay

import (
	"encoding/binary"
	"fmt"
	"path"
	"strings"
	"time"
)

const (
	// Ready is the byte that the relay prints once it is connected. Nothing may be sent before that.
	Ready = '+'
	// ExitEnded is the relay's exit status where the function has ended, or could not be started.
	ExitEnded = 70
)

// Function is the server that the relay starts.
type Function struct {
	// Command is the program and its arguments. Env is all of its environment.
	Command, Env []string
	Port         uint16
}

// Build returns the relay's executable for an architecture, which is named as in GOARCH.
func Build(architecture string, f Function) ([]byte, error) {
	m, known := machines[architecture]
	if !known {
		return nil, fmt.Errorf("it is built for %q, and only amd64 and arm64 can be run", architecture)
	}
	p := &program{}
	p.start(f)
	p.connect(f.Port)
	p.copyBothWays()
	p.exits()
	return p.executable(m), nil
}

// These have the same values on every supported architecture.
const (
	stdin, stdout, stderr = 0, 1, 2
	// connection is the descriptor that the socket is moved to.
	connection = 100

	prSetPDeathSig, prSetDumpable = 1, 4
	sigKill, sigChld              = 9, 17
	afInet, sockStream            = 2, 1
	ipProtoTCP, tcpNoDelay        = 6, 1
	anyChild, wNoHang             = 0xffffffff, 1
	pollIn                        = 1
)

// start runs the function in a child process.
func (p *program) start(f Function) {
	// The function cannot then trace the relay, nor read the proxy settings that an engine gives it.
	p.call(sysPrctl, prSetDumpable, 0)
	p.call(sysClone, sigChld, 0, 0, 0, 0)
	p.jump(ifPositive, "parent")

	p.call(sysPrctl, prSetPDeathSig, sigKill)
	p.call(sysDup3, stderr, stdout, 0)
	p.call(sysClose, stdin)
	p.call(sysOpenat, 0, p.text("/dev/null"), 0)
	arguments := p.texts(f.Command)
	environment := p.texts(f.Env)
	for _, candidate := range f.candidates() {
		p.call(sysExecve, p.text(candidate), arguments, environment)
	}
	message := "cannot execute " + f.Command[0] + "\n"
	p.call(sysWrite, stderr, p.text(message), argument(len(message)))
	p.jump(always, "ended")
	p.label("parent")
}

// candidates lists the files that the command may name, in the order of PATH.
func (f Function) candidates() []string {
	if strings.Contains(f.Command[0], "/") {
		return f.Command[:1]
	}
	folders := "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	for _, variable := range f.Env {
		if value, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			folders = value
		}
	}
	var files []string
	for folder := range strings.SplitSeq(folders, ":") {
		files = append(files, path.Join(folder, f.Command[0]))
	}
	return files
}

// connect waits until the function listens.
func (p *program) connect(port uint16) {
	address := make([]byte, 16)
	address[0] = afInet
	binary.BigEndian.PutUint16(address[2:], port)
	copy(address[4:], []byte{127, 0, 0, 1})

	p.call(sysSocket, afInet, sockStream, 0)
	p.call(sysDup3, result, connection, 0)
	p.call(sysSetsockopt, connection, ipProtoTCP, tcpNoDelay, p.store(int32(1)), 4)
	p.label("connect")
	p.call(sysConnect, connection, p.store(address), argument(len(address)))
	p.jump(ifZero, "connected")
	p.poll(false, stdin)
	p.jump(ifPositive, "closed")
	p.call(sysWait4, anyChild, 0, wNoHang, 0)
	p.jump(ifPositive, "ended")
	p.call(sysNanosleep, p.store([2]int64{0, int64(10 * time.Millisecond)}), 0)
	p.jump(always, "connect")
	p.label("connected")
	p.call(sysWrite, stdout, p.store(byte(Ready)), 1)
}

func (p *program) copyBothWays() {
	p.label("wait")
	p.poll(true, stdin, connection)

	p.poll(false, stdin)
	p.jump(ifNotPositive, "answer")
	p.call(sysRead, stdin, buffer, bufferSize)
	p.jump(ifNotPositive, "closed")
	p.call(sysWrite, connection, buffer, result)

	p.label("answer")
	p.poll(false, connection)
	p.jump(ifNotPositive, "wait")
	p.call(sysRead, connection, buffer, bufferSize)
	p.jump(ifNotPositive, "ended")
	p.call(sysWrite, stdout, buffer, result)
	p.jump(always, "wait")
}

func (p *program) exits() {
	p.label("closed")
	p.call(sysExitGroup, 0)
	p.label("ended")
	p.call(sysExitGroup, ExitEnded)
}

// poll gives the number of descriptors that can be read, or are at their end.
func (p *program) poll(wait bool, descriptors ...int32) {
	var entries []int32
	for _, descriptor := range descriptors {
		entries = append(entries, descriptor, pollIn)
	}
	var timeout argument
	if !wait {
		timeout = p.store([2]int64{})
	}
	p.call(sysPpoll, p.store(entries), argument(len(descriptors)), timeout, 0)
}
