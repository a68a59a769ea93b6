// Command curio-client calls a daemon as Curio does: Prove alone, many at once over one cleartext connection, with
// Curio's ids, priorities, deadline and message ceiling. It is not Curio's own client; its stubs are generated from
// cuzk's .proto.
//
//	curio-client ADDRESS OUTPUT_FOLDER CASE_FOLDER...
//
// tests/data/README.md describes a case folder. The proof of each goes to OUTPUT_FOLDER/CASE.proof.
package main

//go:generate ./generate.sh

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	pb "curio-client/stubs/cuzk/v1"
)

const (
	messageCeiling = 256 << 20
	proveTimeout   = 30 * time.Minute
)

func prove(daemon pb.ProvingEngineClient, caseFolder, outputFolder string) error {
	request, err := readCase(caseFolder)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), proveTimeout)
	defer cancel()
	reply, err := daemon.Prove(ctx, &pb.ProveRequest{Submit: request})
	if err != nil {
		return err
	}
	result := reply.GetResult()
	if result.GetStatus() != pb.AwaitProofResponse_COMPLETED {
		return fmt.Errorf("%v: %s", result.GetStatus(), result.GetErrorMessage())
	}
	name := filepath.Base(caseFolder)
	fmt.Printf("proved %s as %q: %d bytes, total_ms %d, gpu_compute_ms %d\n",
		name, result.GetJobId(), len(result.GetProof()), result.GetTotalMs(), result.GetGpuComputeMs())
	return os.WriteFile(filepath.Join(outputFolder, name+".proof"), result.GetProof(), 0o644)
}

func proveAll(address, outputFolder string, caseFolders []string) error {
	connection, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallSendMsgSize(messageCeiling), grpc.MaxCallRecvMsgSize(messageCeiling)))
	if err != nil {
		return err
	}
	defer connection.Close()
	daemon := pb.NewProvingEngineClient(connection)

	outcomes := make(chan error)
	for _, folder := range caseFolders {
		go func() {
			err := prove(daemon, folder, outputFolder)
			if err != nil {
				err = fmt.Errorf("%s: %w", folder, err)
			}
			outcomes <- err
		}()
	}
	for range caseFolders {
		err = errors.Join(err, <-outcomes)
	}
	return err
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 4 {
		log.Fatal("usage: curio-client ADDRESS OUTPUT_FOLDER CASE_FOLDER...")
	}
	if err := proveAll(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}
