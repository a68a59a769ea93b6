package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	pb "curio-client/stubs/cuzk/v1"
)

// By registered_proof, modulo five.
var sectorSizes = [...]uint64{2 << 10, 8 << 20, 512 << 20, 32 << 30, 64 << 30}

type hexBytes []byte

func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.DecodeString(string(text))
	return err
}

// The members of statement.json that a request repeats.
type statement struct {
	Kind            string   `json:"kind"`
	RegisteredProof uint64   `json:"registered_proof"`
	MinerID         uint64   `json:"miner_id"`
	SectorNumber    uint64   `json:"sector_number"`
	Randomness      hexBytes `json:"randomness"`
	PartitionIndex  uint32   `json:"partition_index"`
	CommROld        hexBytes `json:"comm_r_old"`
	CommRNew        hexBytes `json:"comm_r_new"`
	CommDNew        hexBytes `json:"comm_d_new"`
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// readCase fills in a request as the Curio task of its kind would.
func readCase(folder string) (*pb.SubmitProofRequest, error) {
	// An update's statement names no miner or sector, though its request does.
	s := statement{MinerID: 1000, SectorNumber: 1}
	if err := readJSON(filepath.Join(folder, "statement.json"), &s); err != nil {
		return nil, err
	}
	r := &pb.SubmitProofRequest{
		RegisteredProof: s.RegisteredProof,
		MinerId:         s.MinerID,
		SectorSize:      sectorSizes[s.RegisteredProof%5],
	}
	switch s.Kind {
	case "porep":
		r.RequestId = fmt.Sprintf("porep-%d-%d", s.MinerID, s.SectorNumber)
		r.ProofKind, r.Priority = pb.ProofKind_POREP_SEAL_COMMIT, pb.Priority_NORMAL
		r.SectorNumber = s.SectorNumber
		var err error
		r.VanillaProof, err = os.ReadFile(filepath.Join(folder, "c1.json"))
		return r, err
	case "snap":
		// As the proof market's tasks send it, which leave out the sector's size.
		r.RequestId = fmt.Sprintf("ps-snap-%d-%d-1", s.MinerID, s.SectorNumber)
		r.ProofKind, r.Priority = pb.ProofKind_SNAP_DEALS_UPDATE, pb.Priority_NORMAL
		r.SectorNumber, r.SectorSize = s.SectorNumber, 0
		r.CommROld, r.CommRNew, r.CommDNew = s.CommROld, s.CommRNew, s.CommDNew
	case "wpost":
		// All partitions of a deadline have this one id.
		r.RequestId = fmt.Sprintf("wdpost-%d-0-%v", s.MinerID, []byte(s.Randomness[:8]))
		r.ProofKind, r.Priority = pb.ProofKind_WINDOW_POST_PARTITION, pb.Priority_HIGH
		r.Randomness, r.PartitionIndex = s.Randomness, s.PartitionIndex
	case "winning":
		r.RequestId = fmt.Sprintf("winpost-%d-%x", s.MinerID, []byte(s.Randomness[:8]))
		r.ProofKind, r.Priority = pb.ProofKind_WINNING_POST, pb.Priority_CRITICAL
		r.Randomness = s.Randomness
	default:
		return nil, fmt.Errorf("%q is not a kind of proof", s.Kind)
	}
	return r, readJSON(filepath.Join(folder, "vanilla.json"), &r.VanillaProofs)
}
