# Scans every host with the portable archive, and gathers the captures for `corenoise fleet`.
#
#   make portable
#   ansible-playbook -i INVENTORY --become scripts/ansible/scan.yml
#   corenoise fleet captures
#
# Set any of these with -e, or for a host in the inventory:
#
#   corenoise_archive   the portable archive   the one in build/
#   corenoise_options   those of the scan      -d 10s
#   corenoise_results   the local folder       ./captures
#   corenoise_scratch   a folder on the host   /var/tmp, which must allow programs to run
#
# A host that fails leaves HOST.failed in place of HOST.tar.gz, and fleet lists it with the cause.
- name: Scan with corenoise
  hosts: all
  gather_facts: false
  vars:
    built: "{{ query('fileglob', playbook_dir ~ '/../../build/corenoise-*-linux-*.tar.gz') | sort }}"
    archive: "{{ corenoise_archive | default(built | last | default('')) }}"
    here: "{{ lookup('env', 'PWD') }}"
    results: "{{ [here, corenoise_results | default('captures')] | path_join }}"
    result: "{{ results }}/{{ inventory_hostname }}"

  tasks:
    # Nothing runs for a host once it is unreachable, so its failure is written first.
    - name: Prepare the results
      delegate_to: localhost
      become: false
      vars:
        ansible_become: false
      block:
        - name: Require the archive
          ansible.builtin.assert:
            that: archive | length > 0
            fail_msg: Run `make portable`, or set corenoise_archive.
            quiet: true

        - name: Make the folder
          ansible.builtin.file:
            path: "{{ results }}"
            state: directory

        - name: Remove the capture of an earlier run
          ansible.builtin.file:
            path: "{{ result }}.tar.gz"
            state: absent

        - name: Mark the host as not reached
          ansible.builtin.copy:
            dest: "{{ result }}.failed"
            content: "{{ inventory_hostname }} | UNREACHABLE!: it was not reached, or the play was stopped\n"
            mode: "0644"

    - name: Scan and gather
      block:
        - name: Make a scratch folder
          ansible.builtin.tempfile:
            path: "{{ corenoise_scratch | default('/var/tmp') }}"
            prefix: corenoise.
            state: directory
          register: scratch

        - name: Copy the archive
          ansible.builtin.copy:
            src: "{{ [here, archive] | path_join }}"
            dest: "{{ scratch.path }}/portable.tar.gz"
            mode: "0600"

        - name: Unpack it
          ansible.builtin.command:
            chdir: "{{ scratch.path }}"
            cmd: tar -xzf portable.tar.gz --strip-components=1 --no-same-owner

        - name: Scan
          ansible.builtin.command:
            chdir: "{{ scratch.path }}"
            cmd: ./corenoise scan {{ corenoise_options | default('-d 10s') }} --save capture.tar.gz -o /dev/null
          changed_when: false

        - name: Fetch the capture
          ansible.builtin.fetch:
            src: "{{ scratch.path }}/capture.tar.gz"
            dest: "{{ result }}.tar.gz"
            flat: true

        - name: Take the mark off
          delegate_to: localhost
          become: false
          vars:
            ansible_become: false
          ansible.builtin.file:
            path: "{{ result }}.failed"
            state: absent

      rescue:
        - name: Record why it failed
          delegate_to: localhost
          become: false
          vars:
            ansible_become: false
            why: "{{ ansible_failed_result.stderr | default(ansible_failed_result.msg, true) | default('it failed') }}"
          ansible.builtin.copy:
            dest: "{{ result }}.failed"
            content: "{{ inventory_hostname }} | FAILED! => {{ {'msg': why} | to_json }}\n"
            mode: "0644"

      always:
        - name: Remove the scratch folder
          ansible.builtin.file:
            path: "{{ scratch.path }}"
            state: absent
          when: scratch.path is defined and scratch is succeeded
