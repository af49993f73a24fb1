package network

import (
	"cuegate.dev/contract"
	"cuegate.dev/ready"
	"example.com/cloud/shared/nimbus"
)

out: contract.#Transform & ready.#Observe & {
	input: spec: #Spec

	resources: vpc: nimbus.#VPC & {
		object: spec: forProvider: {
			region:    input.spec.region
			cidrBlock: "10.\(input.spec.block).0.0/16"
		}
	}

	resources: subnet: nimbus.#Subnet & {
		object: metadata: labels: (nimbus.NetworkLabel): input.metadata.name
		object: spec: forProvider: {
			region:    input.spec.region
			cidrBlock: "10.\(input.spec.block).0.0/20"
			vpcIdSelector: matchControllerRef: true
		}
	}

	let ID = input.observedResources.vpc.status.atProvider.id
	status: #Status & {
		if ID != _|_ {vpcID: ID}
	}
}
