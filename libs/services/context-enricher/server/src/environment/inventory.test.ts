import { parseInventoryHosts } from './inventory';

const INI = `# Production
bastion
[web] ; the front
web[01:20].example.test ansible_host=10.0.0.4 ansible_password=hunter2
[web:vars]
token=hunter2
[prod:children]
web
[web:children]
prod
`;
const YAML = `all:
  hosts:
    bastion:
  vars: { token: hunter2 }
  children:
    prod:
      children:
        web:
          hosts:
            web[01:20].example.test: { ansible_host: 10.0.0.4, ansible_password: !vault hunter2 }
`;

it.each([
  ['hosts.ini', INI],
  ['hosts.ini', INI.replaceAll('\n', '\r\n')],
  ['hosts.yml', YAML],
  ['hosts', YAML.replaceAll('\n', '\r')],
])('reads hosts and groups from %s, and no other variable', async (file, text) => {
  expect(await parseInventoryHosts(text, file)).toEqual([
    { name: 'bastion', groups: 'ungrouped' },
    { name: 'web[01:20].example.test', address: '10.0.0.4', groups: 'web, prod' },
  ]);
});

it('terminates on a group that contains itself', async () => {
  expect(await parseInventoryHosts('a: &a\n  hosts: one\n  children: { b: *a }\n', 'x.yml')).toEqual([
    { name: 'one', groups: 'a, b' },
  ]);
});

it.each([
  ['#!/bin/sh\ntouch ran', 'is a script'],
  ['plugin: amazon.aws.aws_ec2', 'inventory plugin'],
  ['$ANSIBLE_VAULT;1.1;AES256\n6231', 'encrypted'],
  ['\n127.0.0.1 localhost', 'hosts:2 is neither'],
])('gives the reason for rejecting %j', (text, reason) =>
  expect(parseInventoryHosts(text, 'hosts')).rejects.toThrow(reason),
);
